import { type ReactNode, useId, useState } from 'react';
import { describeServer, money, type ServerOffer } from '../../controller/contract/connections.ts';
import { connectionRoutes } from '../../controller/contract/routes/connections.ts';
import { hetznerRoutes } from '../../controller/contract/routes/hetzner.ts';
import { useRead } from '../api/useRead.ts';
import { Choices } from '../components/Choices.tsx';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { TokenForm } from './TokenForm.tsx';

interface RentFormProps {
  onChoice(offer: Pick<ServerOffer, 'serverType' | 'location'>): Promise<unknown>;
  actions?: ReactNode;
}

/** Offers renting a server beside `children`, the form for one that the owner has. */
export function OwnOrRented({ children, ...props }: RentFormProps & { children: ReactNode }): ReactNode {
  const [way, setWay] = useState<'own' | 'rent'>('own');
  return (
    <>
      <Choices
        label="Server"
        options={{ own: 'One that I have', rent: 'Rent one from Hetzner' }}
        value={way}
        onChange={setWay}
      />
      {way === 'own' ? children : <RentForm {...props} />}
    </>
  );
}

function RentForm(props: RentFormProps): ReactNode {
  const { answer, problem } = useRead(connectionRoutes.list);
  if (!answer) return <Problem text={problem} />;
  return answer.hetzner ? <Offers {...props} /> : <TokenForm provider="hetzner" actions={props.actions} />;
}

function Offers({ onChoice, actions }: RentFormProps): ReactNode {
  const { answer, problem } = useRead(hetznerRoutes.offers);
  const [wanted, setWanted] = useState({ location: '', serverType: '' });
  const id = useId();
  if (!answer) return problem ? <Problem text={problem} /> : <Status tone="busy">Reading Hetzner’s prices</Status>;

  const { offers } = answer;
  const location = wanted.location || offers[0]?.location;
  const here = offers.filter((offer) => offer.location === location);
  // Nearly every image is built for x86.
  const chosen =
    here.find(({ serverType }) => serverType === wanted.serverType) ??
    here.find(({ architecture }) => architecture === 'x86') ??
    here[0];
  if (!chosen) return <Problem text="Hetzner has no server to rent just now. Try again later." />;

  return (
    <Form
      submit="Rent this server"
      onSubmit={() => onChoice({ serverType: chosen.serverType, location: chosen.location })}
      actions={actions}
    >
      <div className="field">
        <label htmlFor={`${id}-location`}>Location</label>
        <select
          id={`${id}-location`}
          value={location}
          onChange={({ target }) => setWanted({ ...wanted, location: target.value })}
        >
          {[...new Set(offers.map((offer) => offer.location))].sort().map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </div>
      <div className="field">
        <label htmlFor={`${id}-type`}>Size</label>
        <select
          id={`${id}-type`}
          value={chosen.serverType}
          onChange={({ target }) => setWanted({ ...wanted, serverType: target.value })}
        >
          {here.map((offer) => (
            <option key={offer.serverType} value={offer.serverType}>
              {offer.serverType}: {describeServer(offer)}, {offer.price ? money(offer.price) : 'price unknown'}
            </option>
          ))}
        </select>
      </div>
      <p className="soft">
        {chosen.price
          ? `Hetzner bills you ${money(chosen.price)} a month, with tax and an IPv4 address,`
          : 'Hetzner bills you for it'}{' '}
        until the server is deleted. It comes with Ubuntu, Docker, and a firewall that opens ports 22, 80 and 443.
      </p>
    </Form>
  );
}
